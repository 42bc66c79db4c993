module.exports = (title) => title.toLowerCase().replace(/\W+/g, "-");
