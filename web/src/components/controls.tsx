// Each control keeps its value in one parameter of the address.
import { useLayoutEffect, useRef } from "preact/hooks";
import { hrefWith, setParams, type Params } from "../core/route";

interface Control {
  label: string;
  param: string;
  params: Params;
  /** The parameters that a new value makes meaningless. */
  clears?: readonly string[];
}

function changesOf({ param, clears = [] }: Control, value: string): Params {
  return { ...Object.fromEntries(clears.map((other) => [other, ""])), [param]: value };
}

/** Values and their labels. The value "" is the default, and stays out of the address. */
export type Choices = readonly (readonly [value: string, label: string])[];

/** The "/" key leads to it. */
export function SearchBox(control: Control) {
  const { label, param, params } = control;
  const input = useRef<HTMLInputElement>(null);
  const typing = useRef(false);
  useLayoutEffect(() => {
    const focus = (event: KeyboardEvent) => {
      if (event.key !== "/" || event.target === input.current) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  return (
    <input
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      value={params[param] ?? ""}
      onBlur={() => (typing.current = false)}
      onInput={({ currentTarget }) => {
        setParams(changesOf(control, currentTarget.value), {
          replace: typing.current && Boolean(params[param]),
        });
        typing.current = true;
      }}
    />
  );
}

export function Select(control: Control & { choices: Choices }) {
  const { label, param, params, choices } = control;
  return (
    <select
      aria-label={label}
      value={params[param] ?? ""}
      onChange={({ currentTarget }) => setParams(changesOf(control, currentTarget.value))}
    >
      {choices.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Checkbox(control: Control) {
  const { label, param, params } = control;
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={Boolean(params[param])}
        onChange={({ currentTarget }) => setParams(changesOf(control, currentTarget.checked ? "1" : ""))}
      />
      {label}
    </label>
  );
}

/** A few choices, side by side. */
export function Switch(control: Control & { choices: Choices }) {
  const { label, param, params, choices } = control;
  return (
    <div class="switch" role="group" aria-label={label}>
      {choices.map(([value, text]) => (
        <a
          key={value}
          href={hrefWith(changesOf(control, value))}
          aria-current={value === (params[param] ?? "")}
        >
          {text}
        </a>
      ))}
    </div>
  );
}

/** Whether the text holds every word of the query, in any case. */
export function matcher(query: string | undefined): (text: string) => boolean {
  const wanted = (query ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => {
    const lower = text.toLowerCase();
    return wanted.every((word) => lower.includes(word));
  };
}
