import { gunzipSync } from "fflate";

function unpack(name: string): unknown {
  const element = document.getElementById(`part-${name}`);
  if (!element) throw new Error(`The page has lost its "${name}" data.`);
  const binary = atob(element.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return JSON.parse(new TextDecoder().decode(gunzipSync(bytes)));
}

/** A function that computes its value on the first call only. */
export function lazy<Value>(compute: () => Value): () => Value {
  let cached: { value: Value } | undefined;
  return () => (cached ??= { value: compute() }).value;
}

/** One of the parts that src/report/page/shell.cpp embeds. It is unpacked when a view first needs it. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- The caller declares the shape.
export function part<Data>(name: string): () => Data {
  return lazy(() => unpack(name) as Data);
}
