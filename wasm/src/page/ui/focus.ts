/** When the control that has the focus goes, gives the focus to the nearest thing around it that is still there. */
export function keepFocus(): void {
  let around: HTMLElement[] = [];
  const isUsable = (element: HTMLElement) => element.isConnected && !element.closest("[inert], :disabled");
  document.addEventListener("focusin", (event) => {
    around = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  new MutationObserver(() => {
    const [last] = around;
    const isDropped = document.activeElement === document.body || document.activeElement === last;
    if (!last || isUsable(last) || !isDropped) return;
    const heir = around.find(isUsable);
    if (heir && heir.tabIndex < 0) heir.tabIndex = -1;
    heir?.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["inert", "disabled"] });
}

/** Brings an element into view, once the page has been drawn again. Of several selectors, the first that finds one counts. */
export function reveal(selectors: string, focus = false): void {
  requestAnimationFrame(() => {
    const element = selectors
      .split(",")
      .map((one) => document.querySelector<HTMLElement>(one))
      .find(Boolean);
    element?.closest("details")?.setAttribute("open", "");
    if (focus) element?.focus({ preventScroll: true });
    element?.scrollIntoView({ block: "nearest" });
  });
}
