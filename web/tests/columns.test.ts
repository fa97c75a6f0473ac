import assert from "node:assert/strict";
import { test } from "node:test";
import { valueAt } from "../src/core/columns";

test("an event whose name has a dot is found beside one that is named as its start", () => {
  const row = { events: { branches: 3, "branches.taken": 2 } };
  assert.equal(valueAt(row, "events.branches"), 3);
  assert.equal(valueAt(row, "events.branches.taken"), 2);
  assert.equal(valueAt(row, "events.cycles"), null);
});
