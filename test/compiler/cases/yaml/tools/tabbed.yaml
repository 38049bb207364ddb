name: tabbed
input:
	type: object
