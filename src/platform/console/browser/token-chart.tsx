import { BarController, BarElement, CategoryScale, Chart, LinearScale, Tooltip } from 'chart.js';
import { useEffect, useRef } from 'react';
import type { ExportReport } from '../shapes.js';
import { count, Fold, number } from './parts.js';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

const MAX_BARS = 15;
const BAR_PX = 26;
const AXIS_PX = 36;

type Toolsets = ExportReport['toolsets'];

function draw(canvas: HTMLCanvasElement, toolsets: Toolsets): Chart {
  const style = getComputedStyle(canvas);
  const [ink, soft, line, accent] = ['ink', 'soft', 'line', 'accent'].map((it) => style.getPropertyValue(`--${it}`));
  Chart.defaults.font.family = style.fontFamily;
  return new Chart(canvas, {
    type: 'bar',
    data: {
      labels: toolsets.map(({ name }) => name),
      datasets: [
        { label: 'Tokens', data: toolsets.map(({ tokens }) => tokens), backgroundColor: accent, borderRadius: 3 },
      ],
    },
    options: {
      indexAxis: 'y',
      animation: false,
      maintainAspectRatio: false,
      scales: {
        x: {
          ticks: { color: soft, maxRotation: 0, maxTicksLimit: 8 },
          grid: { color: line },
          border: { display: false },
        },
        y: { ticks: { color: ink, autoSkip: false }, grid: { display: false } },
      },
    },
  });
}

/** `toolsets` come largest first. */
export function TokenChart({ toolsets }: { toolsets: Toolsets }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const bars = Math.min(toolsets.length, MAX_BARS);
  useEffect(() => {
    const paint = () => draw(canvas.current as HTMLCanvasElement, toolsets.slice(0, MAX_BARS));
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    let chart = paint();
    const repaint = () => {
      chart.destroy();
      chart = paint();
    };
    scheme.addEventListener('change', repaint);
    return () => {
      scheme.removeEventListener('change', repaint);
      chart.destroy();
    };
  }, [toolsets]);
  return (
    <>
      <div className="chart" style={{ height: bars * BAR_PX + AXIS_PX }}>
        <canvas ref={canvas} role="img" aria-label={`A bar chart of tokens for ${count(bars, 'toolset')}`} />
      </div>
      <Fold summary={bars < toolsets.length ? `All ${toolsets.length} toolsets, as a table` : 'As a table'}>
        <table>
          <thead>
            <tr>
              <th>Toolset</th>
              <th className="figure">Tools</th>
              <th className="figure">Tokens</th>
            </tr>
          </thead>
          <tbody>
            {toolsets.map(({ name, tools, tokens }) => (
              <tr key={name}>
                <td>{name}</td>
                <td className="figure">{number(tools)}</td>
                <td className="figure">{number(tokens)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Fold>
    </>
  );
}
