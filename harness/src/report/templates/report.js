"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];
const [words, outcome, shown] = ["words", "outcome", "shown"].map((id) => document.getElementById(id));
const [results, rules, streams] = [".result", ".rule", ".stream"].map(all);
const ruleIds = new Set(rules.map((row) => row.dataset.rule.toLowerCase()));

function filter() {
  const wanted = words.value.toLowerCase().split(/\s+/).filter(Boolean);
  // A rule's id is matched whole, so that VAL-1 does not bring VAL-10.
  const matches = (element, ids = "") =>
    wanted.every((word) =>
      ruleIds.has(word) ? ids.toLowerCase().split(" ").includes(word) : element.textContent.toLowerCase().includes(word),
    );
  const hasOutcome = (element) => !outcome.value || element.dataset.outcome === outcome.value;
  for (const result of results) result.hidden = !(hasOutcome(result) && matches(result, result.dataset.rules));
  for (const stream of streams) stream.hidden = !matches(stream);
  for (const row of rules) row.hidden = !(hasOutcome(row) && matches(row, row.dataset.rule));
  for (const section of all("section")) section.hidden = !section.querySelector(":is(.result, .rule, .stream):not([hidden])");
  shown.value = `${results.filter((result) => !result.hidden).length} of ${results.length} results`;
}

function setFilter(text) {
  [words.value, outcome.value] = [text, ""];
  filter();
}

// A link's target may be closed, or hidden by the filter.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.closest("[hidden]")) setFilter("");
  if (target?.matches("details")) target.open = true;
}

words.addEventListener("input", filter);
outcome.addEventListener("change", filter);
document.addEventListener("click", ({ target }) => {
  if (target.matches("button")) setFilter(target.textContent);
  if (target.matches("a")) reveal(target.hash);
});
filter();
reveal(location.hash);
