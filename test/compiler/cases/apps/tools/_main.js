// A sample script.
import './gone.js';
