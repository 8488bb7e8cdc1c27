document.querySelectorAll(".chart").forEach((target, index) => draw(target, () => DATA.charts[index]));
