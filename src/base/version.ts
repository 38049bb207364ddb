/** The release of toolc. A test holds it to package.json, which a built server does not have beside it. */
export const VERSION = '0.1.0';
