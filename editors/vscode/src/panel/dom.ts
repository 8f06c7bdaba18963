// Element builders. Strings only ever become text nodes, so source text cannot turn into markup.

type Attributes = Record<string, string | number>;
export type Child = Node | string | null;

export function html(tag: string, attributes: Attributes, ...children: Child[]): HTMLElement {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Text in which `backticks` mark the user's own names. */
export function prose(text: string): Child[] {
  return text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

/** `key` names it from one drawing of the page to the next, so that it keeps the focus. */
export function button(
  key: string,
  attributes: Attributes,
  press: () => void,
  ...children: Child[]
): HTMLElement {
  const element = html("button", { ...attributes, "data-key": key }, ...children);
  element.addEventListener("click", press);
  return element;
}

/** Nothing if it has no content. */
export function section(title: string, ...children: Child[]): Child {
  return children.some(Boolean) ? html("section", {}, html("h2", {}, title), ...children) : null;
}

export function note(style: string, heading: string, text: string | null): Child {
  return (
    text &&
    html("p", { class: `note ${style}` }, html("strong", {}, `${heading}: `), ...prose(text))
  );
}

export function replacePage(page: HTMLElement): void {
  const focused = document.hasFocus() ? document.activeElement?.getAttribute("data-key") : null;
  document.body.replaceChildren(page);
  const buttons = Array.from(page.querySelectorAll("button"));
  buttons.find((each) => each.dataset.key === focused)?.focus({ preventScroll: true });
}

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  element.append(...children.filter((child) => child !== null));
  return element;
}
