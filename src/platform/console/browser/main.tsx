import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import './styles/base.css';
import './styles/tools.css';
import './styles/form.css';
import './styles/reports.css';

createRoot(document.getElementById('console') as HTMLElement).render(<App />);
