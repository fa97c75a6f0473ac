// The address holds all the state of a view: #/loops?q=solve&sort=-threads.
import { useLayoutEffect, useState } from "preact/hooks";

export type Params = Readonly<Record<string, string | undefined>>;

export interface Route {
  view: string;
  /** What the view shows: the 12 of #/loop/12. */
  subject: string;
  params: Params;
}

function parse(hash: string): Route {
  const [path = "", ...query] = hash.replace(/^#\/?/, "").split("?");
  const [view = "", subject = ""] = path.split("/");
  return { view, subject, params: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** Empty parameters are left out. */
export function href(path: string, params: Params = {}): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]));
  const query = new URLSearchParams(given).toString().replaceAll("%2C", ",");
  return `#/${path}${query && "?"}${query}`;
}

/** The present address, with some parameters changed. */
export function hrefWith(changes: Params): string {
  const { view, subject, params } = parse(location.hash);
  return href(subject ? `${view}/${subject}` : view, { ...params, ...changes });
}

/** With `replace`, Back skips this step: for each further letter typed, say. */
export function setParams(changes: Params, { replace = false } = {}): void {
  if (replace) history.replaceState(history.state, "", hrefWith(changes));
  else history.pushState(null, "", hrefWith(changes));
  dispatchEvent(new Event("hashchange"));
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return parse(hash);
}

/** A parameter that holds a list. */
export function listOf(param: string | undefined): string[] {
  return param ? param.split(",") : [];
}

/** The list without `item` if it had it, and with it if not. */
export function toggled(list: readonly string[], item: string): string[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
