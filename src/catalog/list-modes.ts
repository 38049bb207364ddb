// Apart from the model, so that the command line can name the modes and load nothing else.

/** How a model is offered a catalog: whole, or through a few tools that search it and call it or run a script over it. */
export const LIST_MODES = ['all', 'search', 'code'] as const;
export type ListMode = (typeof LIST_MODES)[number];
