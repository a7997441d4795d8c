// Each icon is one path on a 24x24 square, stroked unless the stylesheet fills it.

/** @type {Record<string, string>} */
const PATHS = {
  play: "M8 5.5v13l11-6.5z",
  pause: "M7.5 6h2.5v12h-2.5zM14 6h2.5v12h-2.5z",
  back: "M17 6.5v11l-8-5.5zM6.5 6v12",
  forward: "M7 6.5v11l8-5.5zM17.5 6v12",
  reset: "M5 12a7 7 0 1 0 2.3-5.2L4.5 9.3M4.5 4.8v4.5h4.5",
  draw: "M5 19l1-4.2 9.5-9.5a1.4 1.4 0 0 1 2 0l1.2 1.2a1.4 1.4 0 0 1 0 2L9.2 18zM13.8 7l3.2 3.2",
  erase:
    "M19 19H9l-4-4a1.4 1.4 0 0 1 0-2l8-8a1.4 1.4 0 0 1 2 0l4 4a1.4 1.4 0 0 1 0 2l-8 8M8.5 9.5l6 6",
  select: "M5 8V5h3M11 5h2M16 5h3v3M19 11v2M19 16v3h-3M13 19h-2M8 19H5v-3M5 13v-2",
  pan: "M12 4v16M4 12h16M9.5 6.5L12 4l2.5 2.5M9.5 17.5L12 20l2.5-2.5M6.5 9.5L4 12l2.5 2.5M17.5 9.5L20 12l-2.5 2.5",
  undo: "M9 6l-4 4 4 4M5 10h9.5a4.25 4.25 0 0 1 0 8.5H11",
  redo: "M15 6l4 4-4 4M19 10H9.5a4.25 4.25 0 0 0 0 8.5H13",
  clear: "M5 7.5h14M9.5 7.5V5h5v2.5M7 7.5l.8 11.5h8.4l.8-11.5",
  fit: "M4.5 9V4.5H9M15 4.5h4.5V9M19.5 15v4.5H15M9 19.5H4.5V15M10 10h4v4h-4z",
  patterns:
    "M10.2 4.5h3.6v3.6h-3.6zM16 10.2h3.6v3.6H16zM4.4 16H8v3.6H4.4zM10.2 16h3.6v3.6h-3.6zM16 16h3.6v3.6H16z",
  rule: "M4.5 8h8M16.5 8h3M4.5 16h3M11.5 16h8M14.5 6a2 2 0 1 0 .01 0M9.5 14a2 2 0 1 0 .01 0",
  board:
    "M6.5 4.5h11a2 2 0 0 1 2 2v11a2 2 0 0 1-2 2h-11a2 2 0 0 1-2-2v-11a2 2 0 0 1 2-2M9.5 4.5v15M14.5 4.5v15M4.5 9.5h15M4.5 14.5h15",
  look: "M12 4c3 3.6 6 6.6 6 10a6 6 0 0 1-12 0c0-3.4 3-6.4 6-10M9 14.2a3 3 0 0 0 2.6 2.8",
  learn:
    "M12 7c-2-1.6-4.6-2-7.5-1.8v12.3c2.9-.2 5.5.2 7.5 1.8 2-1.6 4.6-2 7.5-1.8V5.2C16.6 5 14 5.4 12 7v12.3",
  share: "M12 14.5V4.5M8.5 8L12 4.5 15.5 8M5 12.5v5a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2v-5",
  close: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  rotate: "M19 12a7 7 0 1 1-2.3-5.2l2.8 2.5M19.5 4.8v4.5H15",
  flip_x: "M12 4v16M9 7v10l-5-5zM15 7v10l5-5z",
  flip_y: "M4 12h16M7 9h10l-5-5zM7 15h10l-5 5z",
  copy: "M9 9h10v10H9zM15 5.5V5H5v10h.5",
  cut: "M7.5 14.5a2.5 2.5 0 1 0 .01 0M16.5 14.5a2.5 2.5 0 1 0 .01 0M9 15l7.5-10.5M15 15L7.5 4.5",
  paste: "M9 6H6v13.5h12V6h-3M9 4.5h6v3H9z",
  dice: "M7 4.5h10a2.5 2.5 0 0 1 2.5 2.5v10a2.5 2.5 0 0 1-2.5 2.5H7A2.5 2.5 0 0 1 4.5 17V7A2.5 2.5 0 0 1 7 4.5M8.5 8.5h.2v.2h-.2zM11.9 11.9h.2v.2h-.2zM15.3 15.3h.2v.2h-.2z",
  open: "M4 18.5v-13h5.5l2 2.5H20v10.5z",
  link: "M10 14l4-4M11 7.5l1.3-1.3a3.9 3.9 0 0 1 5.5 5.5L16.5 13M13 16.5l-1.3 1.3a3.9 3.9 0 0 1-5.5-5.5L7.5 11",
  code: "M9 7.5L4.5 12 9 16.5M15 7.5l4.5 4.5-4.5 4.5",
  away: "M13.5 5H19v5.5M19 5l-7.5 7.5M10 6H5v13h13v-5",
  check: "M5.5 12.5l4.2 4.2 8.8-9.4",
};

/** @param {string} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
