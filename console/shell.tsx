import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { useMe } from "./session";

const PAGES = { convert: "Convert", tools: "Tools", history: "History", keys: "API keys", admin: "Admin" };

export function Brand(): VNode {
  return (
    <span class="brand">
      <img src="console/icon.svg" alt="" width="26" height="26" />
      convertd
    </span>
  );
}

export function Shell({ page, children }: { page: string; children: ComponentChildren }): VNode {
  const { account } = useMe();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(page);
  const current = (name: string): "page" | undefined => (name === page ? "page" : undefined);

  // A change of hash loads no page, so the browser does not tell a screen reader of it, or move the keyboard's focus.
  useEffect(() => {
    if (shown.current === page) return;
    shown.current = page;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [page]);

  function skip(event: Event): void {
    event.preventDefault();
    main.current?.focus();
  }

  return (
    <>
      <a class="skip-link button" href={`#/${page}`} onClick={skip}>
        Skip to content
      </a>
      <header class="top-bar">
        <div>
          <Brand />
          <nav aria-label="Main">
            {Object.entries(PAGES)
              .filter(([name]) => name !== "admin" || account.admin)
              .map(([name, label]) => (
                <a key={name} href={`#/${name}`} aria-current={current(name)}>
                  {label}
                </a>
              ))}
          </nav>
          <a class="who" href="#/account" aria-label={`Account: ${account.name}`} aria-current={current("account")}>
            <span class="who-initial">{[...account.name][0]}</span>
            <span class="who-name">{account.name}</span>
          </a>
        </div>
      </header>
      <main class="content" ref={main} tabIndex={-1}>
        {children}
      </main>
    </>
  );
}
