// Small behaviours that pages ask for with data attributes. The content security policy allows no inline script.
"use strict";

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-print]")) window.print();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !window.confirm(question)) {
    event.preventDefault();
  } else if (event.target.matches("[data-filters]")) {
    // Leaving empty filters out keeps the address short enough to share.
    event.preventDefault();
    const chosen = [...new FormData(event.target)].filter(([, value]) => value !== "");
    window.location.search = new URLSearchParams(chosen).toString();
  } else if (event.target.matches("[data-busy]")) {
    // A large file takes a while to read, and a second click would send it twice.
    if (event.target.ariaBusy === "true") event.preventDefault();
    setBusy(event.target, true);
  }
});

function setBusy(form, busy) {
  form.ariaBusy = String(busy);
  form.querySelectorAll("[data-while-busy]").forEach((part) => (part.hidden = !busy));
}

window.addEventListener("pageshow", () => document.querySelectorAll("[data-busy]").forEach((form) => setBusy(form, false)));

// A checkbox with data-select-all="NAME" drives those with that name; [data-needs-selection] waits for one of them.
document.addEventListener("change", (event) => {
  const all = event.target.form?.querySelector("[data-select-all]");
  if (!all) return;
  const boxes = [...all.form.querySelectorAll(`input[name="${all.dataset.selectAll}"]`)];
  if (event.target === all) boxes.forEach((box) => (box.checked = all.checked));
  const count = boxes.filter((box) => box.checked).length;
  all.checked = count === boxes.length;
  all.indeterminate = count > 0 && !all.checked;
  all.form.querySelectorAll("[data-needs-selection]").forEach((part) => (part.hidden = count === 0));
  all.form.querySelectorAll("[data-selection-count]").forEach((part) => (part.textContent = count));
});

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.maxBytes) return;
  target.setCustomValidity(target.files[0]?.size > Number(target.dataset.maxBytes) ? target.dataset.tooLarge : "");
  target.reportValidity();
});

// An input with data-narrow="ID" hides the rows of that table whose heading does not contain its text.
document.addEventListener("input", (event) => {
  const table = document.getElementById(event.target.dataset.narrow);
  if (!table) return;
  const wanted = event.target.value.trim().toLowerCase();
  for (const row of table.tBodies[0].rows) row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
});

// A slider with data-days-from="DATE" counts days from that date, in step with the date input named by data-sets.
document.addEventListener("input", (event) => {
  const slider = event.target.form?.querySelector("[data-days-from]");
  if (!slider) return;
  const [date, start, day] = [document.getElementById(slider.dataset.sets), Date.parse(slider.dataset.daysFrom), 86400000];
  if (event.target === slider) date.valueAsNumber = start + slider.valueAsNumber * day;
  if (event.target === date && date.value) slider.valueAsNumber = (date.valueAsNumber - start) / day;
  slider.setAttribute("aria-valuetext", date.value);
});

// When a session ends, a refreshing fragment is answered with the sign-in page, which must replace the whole window.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname === document.body.dataset.signIn) {
    event.detail.shouldSwap = false;
    window.location.reload();
  }
});
