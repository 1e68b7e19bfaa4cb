// SPDX-License-Identifier: GPL-2.0
// One process, so that the tests share a browser.
require("./figures.test.js");
require("./grids.test.js");
require("./names.test.js");
require("./summary.test.js");
require("./timeline.test.js");
