import type { ComponentChildren, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

type Section = { actions?: ComponentChildren; children?: ComponentChildren };

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · convertd`;
  }, [title]);
}

export function Page({ title, lead, actions, children }: Section & { title: string; lead?: ComponentChildren }): VNode {
  useTitle(title);
  return (
    <div class="page">
      <header class="page-head">
        <div>
          <h1>{title}</h1>
          {lead && <p class="muted">{lead}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function Card({ title, actions, children }: Section & { title?: ComponentChildren }): VNode {
  return (
    <section class="card">
      {(title || actions) && (
        <header class="card-head">
          {title && <h2>{title}</h2>}
          {actions && <div class="row">{actions}</div>}
        </header>
      )}
      {children}
    </section>
  );
}

/** `children` are the rows. At phone width each row becomes a block, with its column's name beside each cell. */
export function Table({ head, children }: { head: string[]; children?: ComponentChildren }): VNode {
  const body = useRef<HTMLTableSectionElement>(null);
  useLayoutEffect(() => {
    const section = body.current;
    if (!section) return;
    const label = (): void => {
      for (const cell of section.querySelectorAll<HTMLTableCellElement>(":scope > tr > td")) {
        cell.dataset.label = cell.colSpan > 1 ? "" : (head[cell.cellIndex] ?? "");
      }
    };
    label();
    // A row can render again without its table.
    const observer = new MutationObserver(label);
    observer.observe(section, { childList: true, subtree: true });
    return () => observer.disconnect();
  }, [head]);
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {head.map((name) => (
              <th key={name} scope="col">
                {name || <span class="visually-hidden">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody ref={body}>{children}</tbody>
      </table>
    </div>
  );
}
