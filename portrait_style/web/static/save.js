// Follows the link in the answer, which Gradio may not have drawn yet.
(answer) => {
  Object.assign(document.createElement("div"), { innerHTML: answer }).querySelector("a")?.click();
}
