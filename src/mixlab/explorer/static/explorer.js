// What ipywidgets lacks: labels for screen readers, arrow keys, and a step with no round trip.
(function attach(tries) {
  const root = element.closest(".mixlab"); // Jupyter provides `element`
  if (!root?.querySelector("[role=slider]")) return tries && setTimeout(attach, 50, tries - 1);
  const all = (selector) => root.querySelectorAll(selector), one = (selector) => root.querySelector(selector);
  const watch = (node, options, call) => node && new MutationObserver(call).observe(node, { subtree: true, ...options });

  function mend() {
    for (const handle of all("[role=slider]")) {
      const slider = handle.closest(".noUi-target").noUiSlider;
      // Without rounding, a slider answers the kernel's 55 with 55.00000000000001, as if the user had moved it.
      const to = (value) => +(Math.round(value / slider.options.step) * slider.options.step).toPrecision(15);
      if (!handle.ariaLabel) slider.updateOptions({ format: { from: Number, to } });
      handle.ariaLabel = handle.closest(".widget-slider").querySelector("label").textContent;
    }
    for (const tab of all(".mixlab-tabs button")) tab.ariaPressed = tab.matches(".mod-active");
    const picture = one("img"), alt = one(".mixlab-description")?.textContent;
    if (picture && alt) Object.assign(picture, { alt, tabIndex: 0, draggable: false });
  }
  watch(root, { childList: true, attributeFilter: ["class"] }, mend);
  mend();

  // Keys step the rounds from anywhere that has no use of its own for them; in the dashboard, from the whole page.
  const STEPS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -1, PageDown: 1, Home: -Infinity, End: Infinity };
  (document.body.dataset.voila ? document : root).addEventListener("keydown", (event) => {
    if (!STEPS[event.key] || event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("select, input:not([type=checkbox]), [contenteditable]")) return;
    const slider = (event.target.closest(".noUi-target") ?? one(".mixlab-round .noUi-target"))?.noUiSlider;
    if (!slider) return;
    const { range, step } = slider.options;
    slider.set(Math.min(Math.max(slider.get() + STEPS[event.key] * step, range.min), range.max));
    event.preventDefault();
    event.stopPropagation();
  }, true);
  root.addEventListener("keydown", (event) => {
    if ([" ", "Enter"].includes(event.key) && !event.shiftKey && !event.ctrlKey) event.stopPropagation(); // from JupyterLab
  });

  // The kernel sends the pictures on either side ahead of time. Show one as soon as the slider gets there.
  let loaded = {};
  watch(one(".mixlab-neighbours"), { childList: true }, () => {
    loaded = {};
    for (const { title, value } of all("data")) loaded[title] = Object.assign(new Image(), { src: `data:image/svg+xml;base64,${value}` });
  });
  watch(one(".mixlab-round"), { attributeFilter: ["aria-valuenow"], attributeOldValue: true }, ([{ target, oldValue }]) => {
    const picture = one("img"), old = picture.src, ready = loaded[target.ariaValueNow];
    if (!ready || target.ariaValueNow == oldValue) return;
    picture.src = ready.src;
    URL.revokeObjectURL(old);
  });

  // The kernel needs to hear of the pointer only while it drags.
  root.addEventListener("mousemove", (event) => event.buttons || event.stopPropagation(), true);
})(200);
