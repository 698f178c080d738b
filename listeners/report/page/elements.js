// DOM helpers. Text is inserted only as text nodes, never as HTML.

const byId = (id) => document.getElementById(id);
const numeral = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${numeral(n)} ${noun}${n === 1 ? "" : "s"}`;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** A virtual list, in which only the visible rows exist. With `wraps`, rows may exceed `height`. */
class Rows {
  constructor(scroller, height, makeRow) {
    Object.assign(this, { scroller, height, makeRow, length: 0, wraps: false });
    this.view = make("div");
    this.spacer = make("div");
    scroller.append(make("div", "window", this.view), this.spacer);
    scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(scroller);
  }

  resize(length) {
    this.length = length;
    this.view.replaceChildren();
    // If rows wrap, the last one is reached only by scrolling it to the top.
    const extra = this.wraps ? Math.max(0, this.scroller.clientHeight - this.height) : 0;
    this.spacer.style.height = `${length * this.height + extra}px`;
  }

  /** Scroll so that a row is in view, if it is not. */
  reveal(index) {
    const { scroller, height } = this;
    const least = (index + 1) * height - scroller.clientHeight;
    scroller.scrollTop = Math.min(index * height, Math.max(least, scroller.scrollTop));
  }

  draw() {
    const { scrollTop, scrollLeft, clientHeight } = this.scroller;
    const first = Math.max(0, Math.floor(scrollTop / this.height));
    const end = Math.min(this.length, Math.ceil((scrollTop + clientHeight) / this.height));
    const rows = [];
    for (let index = first; index < end; index++) rows.push(this.makeRow(index));
    this.view.style.setProperty("--shift", `${-scrollLeft}px`);
    this.view.replaceChildren(...rows);
    const firstHeight = (this.wraps && rows[0]?.offsetHeight) || this.height;
    this.view.style.transform = `translateY(${(first - scrollTop / this.height) * firstHeight}px)`;
  }
}
