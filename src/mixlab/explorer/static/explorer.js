// What ipywidgets lacks for keyboards and screen readers. All else is in Python.
(function attach(tries) {
  const root = element.closest(".mixlab"); // Jupyter provides `element`
  if (!root) return tries && setTimeout(attach, 50, tries - 1);
  const all = (selector) => root.querySelectorAll(selector);
  const one = (selector) => root.querySelector(selector);

  function label() {
    for (const slider of all(".widget-slider")) {
      slider.querySelector("[role=slider]")?.setAttribute("aria-label", slider.querySelector("label").textContent);
    }
    for (const tab of all(".mixlab-tabs button")) tab.ariaPressed = tab.matches(".mod-active");
    const picture = one("img"), alt = one(".mixlab-description")?.textContent;
    if (picture && alt) Object.assign(picture, { alt, tabIndex: 0, draggable: false });
  }
  new MutationObserver(label).observe(root, { childList: true, subtree: true, attributeFilter: ["class"] });
  label();

  // Arrow keys step from anywhere that has no use of its own for them; in the dashboard, from the whole page.
  const STEPS = { ArrowLeft: "ArrowLeft", ArrowRight: "ArrowRight", PageUp: "ArrowLeft", PageDown: "ArrowRight", Home: "Home", End: "End" };
  (document.body.dataset.voila ? document : root).addEventListener("keydown", (event) => {
    if (event.shiftKey || event.ctrlKey || event.metaKey || event.altKey || event.key == "Escape") return;
    event.stopPropagation(); // or JupyterLab takes the key as a shortcut
    if (!STEPS[event.key] || event.target.matches("select, input:not([type=checkbox]), [role=slider]")) return;
    event.preventDefault();
    one(".mixlab-round [role=slider]")?.dispatchEvent(new KeyboardEvent("keydown", { key: STEPS[event.key] }));
  });

  // The kernel needs to hear of the pointer only while it drags.
  root.addEventListener("mousemove", (event) => event.buttons || event.stopPropagation(), true);
})(200);
