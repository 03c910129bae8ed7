// Appended to a report by report_test.cpp. It writes what the browser made of the page into an <output>.
const all = (selector) => [...document.querySelectorAll(selector)];
const withTheName = (selector) => all(selector).filter((each) => each.textContent.includes('<b>&"')).length;

function isCutOff(label) {
  const inner = label.getBoundingClientRect();
  const outer = label.ownerSVGElement.getBoundingClientRect();
  return inner.left < outer.left - 1 || inner.right > outer.right + 1 || inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1;
}

const loads = (file) =>
  new Promise((resolve) => Object.assign(new Image(), { onload: () => resolve(true), onerror: () => resolve(false), src: file }));

const found = {
  plots: all("figure > svg").filter((plot) => plot.getBoundingClientRect().width > 200).length,
  tables: all("table").length,
  references: all("[src], [href]:not([href^='#']):not([href^='data:'])").length,
  injected_elements: all("b, i").length,
  cells_with_the_name: withTheName("td"),
  labels_with_the_name: withTheName("svg text"),
  labels_cut_off: all("svg text").filter(isCutOff).map((label) => encodeURI(label.textContent)),
};
Promise.all(files.map(loads)).then((loaded) => {
  found.files_that_load = loaded.filter(Boolean).length;
  document.body.appendChild(document.createElement("output")).textContent = JSON.stringify(found);
});
