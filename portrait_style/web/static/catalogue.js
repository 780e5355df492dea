// What the server offers: engines with their styles and settings, regions, formats and limits.

/** A password in the page's own address would pass to a relative one, which `fetch` then refuses. */
export const addressOf = (path) => new URL(path, location.origin + location.pathname);

export const catalogue = await (await fetch(addressOf("page/catalogue"))).json();

export const engineNamed = (name) => catalogue.engines.find((engine) => engine.name === name);
