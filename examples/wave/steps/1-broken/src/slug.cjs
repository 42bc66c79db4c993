module.exports = (title) => title.toLowerCase().replace(/ /g, "-");
