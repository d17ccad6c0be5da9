package rlgateway.app.admin;

import rlgateway.admission.SharedAdmission;
import rlgateway.engine.local.Statistics;
import rlgateway.observe.AccessLog;
import rlgateway.observe.Diagnostics;
import rlgateway.observe.Metrics;

/** The parts of the process that keep counts. They outlive reloads. */
public record Instruments(
        Metrics metrics, Diagnostics diagnostics, AccessLog accessLog, SharedAdmission admission, Statistics local) {}
