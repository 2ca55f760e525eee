// Plays each .live-lab from frames that were drawn ahead. It uses no fetch, so it works from disk.
(() => {
  const nameOf = (position) => ["frame", ...position].join("-");

  function play(lab) {
    const data = JSON.parse(lab.querySelector("script").textContent);
    const sliders = [...lab.querySelectorAll("input[type=range]")];
    const holder = lab.querySelector(".live-picture");
    const readout = lab.querySelector(".live-readout");
    const { alt } = holder.firstElementChild;
    const width = holder.firstElementChild.getAttribute("width");
    const height = holder.firstElementChild.getAttribute("height");
    const position = [...data.start];
    const pictures = new Map();

    function picture(name) {
      if (!pictures.has(name)) {
        const image = Object.assign(new Image(width, height), { alt, decoding: "sync" });
        image.onload = () => name === nameOf(position) && show();
        image.onerror = () => {
          pictures.delete(name); // The next visit tries again.
          if (name !== nameOf(position)) return;
          readout.textContent = "This picture did not load.";
          delete lab.dataset.frame;
        };
        image.src = data.pictures?.[name] ?? `${data.folder}/${name}.webp`;
        pictures.set(name, image);
      }
      return pictures.get(name);
    }

    // The picture and its read-out change together, once the picture has loaded.
    function show() {
      const name = nameOf(position);
      const image = picture(name);
      const isLoaded = image.complete && image.naturalWidth > 0;
      holder.setAttribute("aria-busy", !isLoaded);
      if (!isLoaded || lab.dataset.frame === name) return;
      holder.replaceChildren(image);
      readout.innerHTML = data.readouts[name];
      lab.dataset.frame = name;
    }

    function loadAlong(slider, reach) {
      const axis = Number(slider.dataset.axis);
      data.stops[axis].forEach((_, stop) => {
        if (Math.abs(stop - position[axis]) <= reach) picture(nameOf(position.with(axis, stop)));
      });
    }

    function readSliders() {
      for (const slider of sliders) {
        position[slider.dataset.axis] = slider.valueAsNumber;
        const text = data.stops[slider.dataset.axis][slider.valueAsNumber];
        slider.setAttribute("aria-valuetext", text);
        slider.nextElementSibling.textContent = text;
      }
    }

    function move() {
      readSliders();
      show();
      setTimeout(() => sliders.forEach((slider) => loadAlong(slider, 1)));
    }

    for (const slider of sliders) {
      slider.addEventListener("input", move);
      for (const sign of ["focus", "pointerenter"]) {
        slider.addEventListener(sign, () => loadAlong(slider, Infinity));
      }
      // A slide deck would turn its page on these keys.
      slider.addEventListener("keydown", (event) => {
        if (/^(Arrow|Home|End)/.test(event.key)) event.stopPropagation();
      });
    }
    for (const button of lab.querySelectorAll("[data-position]")) {
      button.addEventListener("click", () => {
        const stops = button.dataset.position.split(",");
        for (const slider of sliders) slider.value = stops[slider.dataset.axis] || slider.value;
        move();
      });
    }
    readSliders();
    const nearView = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && move(),
      { rootMargin: "300px" },
    );
    nearView.observe(lab);
  }

  addEventListener("DOMContentLoaded", () => document.querySelectorAll(".live-lab").forEach(play));
})();
