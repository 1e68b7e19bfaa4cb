// SPDX-License-Identifier: GPL-2.0
// One process, so that the tests share a browser.
require("./address.test.js");
require("./comparison.test.js");
require("./figures.test.js");
require("./flame.test.js");
require("./grids.test.js");
require("./names.test.js");
require("./overview.test.js");
require("./timeline.test.js");
