import { useLayoutEffect, useState } from "preact/hooks";

const storageKey = "loopglass-theme";

/** A browser may deny storage to a local file. The choice then lasts until the page is left. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

function startsDark(): boolean {
  const chosen = withStorage((storage) => storage.getItem(storageKey));
  return chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

/** The page follows the system's theme until this is pressed. */
export function ThemeButton() {
  const [dark, setDark] = useState(startsDark);
  useLayoutEffect(() => {
    const system = matchMedia("screen and (prefers-color-scheme: dark)");
    system.onchange = () => {
      if (!matchMedia("print").matches) setDark(system.matches);
    };
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    return () => (system.onchange = null);
  }, [dark]);
  const toggle = () => {
    withStorage((storage) => storage.setItem(storageKey, dark ? "light" : "dark"));
    setDark(!dark);
  };
  const label = `Switch to the ${dark ? "light" : "dark"} theme`;
  return (
    <button class="theme" aria-label={label} data-help={label} onClick={toggle}>
      <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </button>
  );
}
