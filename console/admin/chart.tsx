import type { VNode } from "preact";
import "./chart.css";

export type Bar = { label: string; count: number };

type Props = { title: string; tone: "accent" | "bad"; bars: Bar[]; step: string };

/** A round, even number, so that the middle line stands for a whole count too. */
function axisTop(most: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return unit * ([2, 4, 6, 8].find((factor) => factor * unit >= most) ?? 10);
}

/** Drawn in percentages, with its labels outside the SVG, so that the text keeps its size at any width. */
export function BarChart({ title, tone, bars, step }: Props): VNode {
  const peak = bars.reduce((best, bar) => (bar.count > best.count ? bar : best), { label: "", count: 0 });
  const top = axisTop(peak.count);
  const width = 100 / bars.length;
  const summary = peak.count ? `at most ${peak.count}, from ${peak.label}` : "none";
  return (
    <figure class="admin-chart">
      <figcaption>
        {title} <span class="muted">per {step}</span>
      </figcaption>
      <div class="admin-chart-y" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{value.toLocaleString()}</span>
        ))}
      </div>
      <svg role="img" aria-label={`${title} per ${step}: ${summary}`} class={`admin-chart-${tone}`}>
        {["0%", "50%", "100%"].map((y) => (
          <line key={y} x1="0" x2="100%" y1={y} y2={y} />
        ))}
        {bars.map(({ label, count }, index) => {
          const height = count && Math.max(2, (100 * count) / top);
          return (
            <rect
              key={index}
              x={`${(index + 0.15) * width}%`}
              y={`${100 - height}%`}
              width={`${0.7 * width}%`}
              height={`${height}%`}
              rx="2"
            >
              <title>{`${label}: ${count.toLocaleString()}`}</title>
            </rect>
          );
        })}
      </svg>
      <div class="admin-chart-x" aria-hidden="true">
        <span>{bars[0]?.label}</span>
        <span>Now</span>
      </div>
    </figure>
  );
}
