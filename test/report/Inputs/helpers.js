// What the steps of a test can do in a page.
window.said = [];
window.say = (...words) => window.said.push(words.join(" "));
window.all = (selector) => [...document.querySelectorAll(selector)];
window.show = (selector) => all(selector).forEach((each) => say(`${selector}:`, each.title || each.textContent));
window.pick = (selector, text) => all(selector).find((each) => (each.title || each.id).startsWith(text));
window.click = (selector, text) => pick(selector, text).click();
window.type = (text) => {
  pick("input", "search").value = text;
  pick("input", "search").dispatchEvent(new Event("input"));
};
window.finish = () => {
  const pre = Object.assign(document.createElement("pre"), { textContent: window.said.join("\n") });
  document.documentElement.replaceChildren(pre);
};

window.onerror = (message) => say("ERROR", message);
