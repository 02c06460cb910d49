show("h1");
type("script");
all("#results a")[0].click();
show("#details h2");
say(all("img").length, "images");
