// The divider's place is kept on the stage, so that it outlasts each new picture.

on("input", ".compare input", (event, range) => element.style.setProperty("--divider", `${range.value}%`));
on("focusin", ".compare input", (event, range) => {
  range.value = parseFloat(getComputedStyle(range).getPropertyValue("--divider"));
});
