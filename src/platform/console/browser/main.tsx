import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import './styles/base.css';
import './styles/tools.css';
import './styles/results.css';
import './styles/form.css';
import './styles/reports.css';

// A page that Back brings out of the browser's cache may be that of someone who has signed out since.
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());

createRoot(document.getElementById('console') as HTMLElement).render(<App />);
