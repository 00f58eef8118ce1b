/** Makes `?name` a module that has Node load the package of that name at run time. */
module.exports = function requireLoader() {
  return `module.exports = require(/* turbopackIgnore: true */ ${JSON.stringify(this.resourceQuery.slice(1))});`;
};
