import "./targets.js";
import "./drafts.js";
import "./dead-ends.js";
import "./finding.js";
import "./views.js";
import "./access.js";
import "./safety.js";
