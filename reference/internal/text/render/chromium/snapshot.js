/* exported snapshot */

/**
 * Gives the page as a reader sees it, in HTML: with each shadow tree in place of
 * its host's children, and without code or what stands in for code.
 * @param {number} room the characters that its names, attributes and text may take
 * @returns {string}
 */
function snapshot(room) {
  const inert = document.implementation.createHTMLDocument("");

  /** @param {number} characters */
  function spend(characters) {
    room -= characters;
    if (room < 0) throw new RangeError("too large");
  }

  /**
   * @param {Element} element
   * @returns {Iterable<Node>}
   */
  function shownChildren(element) {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length > 0 ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  /** @param {Element} element */
  function isCode(element) {
    // Scripts of other types hold data, such as JSON-LD or a formula.
    if (element instanceof HTMLScriptElement) return /^(|module|.*script)$/i.test(element.type.trim());
    return element.localName === "noscript" || element.localName === "style";
  }

  /**
   * @param {Node} node
   * @param {ParentNode} parent
   */
  function copy(node, parent) {
    if (node instanceof Text) {
      spend(node.length);
      parent.append(node.data);
    } else if (node instanceof Element && !isCode(node)) {
      const twin = inert.importNode(node, false);
      if (node instanceof HTMLInputElement) twin.toggleAttribute("checked", node.checked);
      spend(twin.outerHTML.length);
      parent.append(twin);
      for (const child of shownChildren(node)) copy(child, twin);
    }
  }

  inert.documentElement.remove();
  copy(document.documentElement, inert);
  return "<!doctype html>" + inert.documentElement.outerHTML;
}
