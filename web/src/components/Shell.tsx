import type { ComponentChildren, ComponentType } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { href, useRoute, type Route } from "../core/route";
import { Empty } from "./basics";
import { ThemeButton } from "./ThemeButton";
import { Tooltip } from "./Tooltip";
import { useScrollMemory } from "./useScrollMemory";

export interface View {
  /** The first word of its address. */
  name: string;
  /** Views without a tab are reached by links. */
  tab?: string;
  /** The view whose tab stays marked while this one shows. */
  under?: string;
  /** The parameters that its tab takes along from the present address. */
  keeps?: readonly string[];
  component: ComponentType<Route>;
}

function Guarded({ children }: { children: ComponentChildren }) {
  const failure: unknown = useErrorBoundary((error) => console.error(error))[0];
  if (!(failure instanceof Error)) return <>{children}</>;
  return <Empty title="This view cannot be shown">{failure.message}</Empty>;
}

/** The frame of every kind of page. The first view is the one that it opens on. */
export function Shell({ title, views }: { title: string; views: readonly View[] }) {
  const route = useRoute();
  const view = route.view ? views.find(({ name }) => name === route.view) : views[0];
  const place = `${route.view}/${route.subject}`;
  const main = useRef<HTMLElement>(null);
  useScrollMemory(place);
  const previous = useRef(place);
  useLayoutEffect(() => {
    if (previous.current === place) return;
    previous.current = place;
    // The link that led here is gone, and the keyboard would otherwise start again from the top.
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [place]);

  return (
    <>
      <header class="top">
        <a class="brand" href={href("")}>
          loopglass
        </a>
        <span class="top-title">{title}</span>
        <nav aria-label="Views">
          {views
            .filter(({ tab }) => tab)
            .map(({ name, tab, keeps = [] }) => (
              <a
                key={name}
                href={href(name, Object.fromEntries(keeps.map((param) => [param, route.params[param]])))}
                aria-current={name === (view?.under ?? view?.name) ? "page" : undefined}
              >
                {tab}
              </a>
            ))}
        </nav>
        <ThemeButton />
      </header>
      <main ref={main} tabIndex={-1}>
        <Guarded key={place}>
          {view ? (
            <view.component {...route} />
          ) : (
            <Empty title="No such view">Choose one of the tabs above.</Empty>
          )}
        </Guarded>
      </main>
      <Tooltip />
    </>
  );
}
