for (const form of document.querySelectorAll(".filter")) {
  const [words, onlyMarked, count] = form.elements;
  const notes = [...form.parentElement.querySelectorAll("details")];
  const folded = (text) => text.normalize("NFKC").toLowerCase();
  const filter = () => {
    const wanted = folded(words.value).replaceAll("`", "").split(/\s+/);
    for (const note of notes) {
      const text = folded([...note.firstElementChild.children].map((part) => part.textContent).join(" "));
      note.hidden = !wanted.every((word) => text.includes(word)) || (onlyMarked.checked && !note.querySelector("mark"));
    }
    count.value = `${notes.filter((note) => !note.hidden).length} / ${notes.length}`;
  };
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  filter();
}

// "/" goes to the first filter that has not been scrolled past.
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.type === "search") return;
  const boxes = [...document.querySelectorAll("input[type=search]")];
  const box = boxes.find((each) => each.closest("section").getBoundingClientRect().bottom > 0) ?? boxes.at(-1);
  if (box) event.preventDefault();
  box?.focus();
});

// Where the browser refuses the clipboard, the command is left selected.
addEventListener("click", async ({ target }) => {
  if (!target.matches(".command")) return;
  getSelection().selectAllChildren(target);
  await navigator.clipboard.writeText(target.textContent);
  const notice = document.getElementById("notice");
  notice.textContent = document.body.dataset.copied;
  setTimeout(() => (notice.textContent = ""), 1500);
});
