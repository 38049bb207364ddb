export { SchemaView as Shape } from '../../schema/view.js';
