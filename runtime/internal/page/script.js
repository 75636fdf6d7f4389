// Every page works without this script.
for (const button of document.querySelectorAll("[data-copy]")) {
  const code = button.parentElement.querySelector("code");
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

for (const time of document.querySelectorAll("time")) {
  time.title = time.textContent;
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

// Reloading must not mint a second token or repeat a call.
history.replaceState(null, "");

// Cookies go to every port of a host, so on loopback a client's own listener gets
// the session's. Local storage does not, so each form also carries a key from there.
localStorage.browser ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
for (const form of document.querySelectorAll("form[method=post]")) {
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "browser", value: localStorage.browser }));
}
