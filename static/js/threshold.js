// Lets a reader slide through the thresholds of a metric report. The table holds every figure.

for (const control of document.querySelectorAll("[data-thresholds]")) {
  const rows = [...control.querySelectorAll("[data-reading]")];
  const slider = control.querySelector("input");
  const reading = control.querySelector("output");

  const show = () => {
    const row = rows[slider.valueAsNumber];
    slider.setAttribute("aria-valuetext", row.cells[0].textContent.trim());
    reading.textContent = row.dataset.reading;
  };

  slider.value = Math.max(rows.findIndex((row) => "chosen" in row.dataset), 0);
  slider.addEventListener("input", show);
  slider.closest("label").hidden = false;
  show();
}
