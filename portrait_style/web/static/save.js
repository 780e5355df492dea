// The link is in the page only once Gradio has drawn its answer.
() => { setTimeout(() => document.querySelector("#saved a")?.click(), 100) }
