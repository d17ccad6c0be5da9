/** The probe command: checks the configured engine step by step, or puts it under load. */
@NullMarked
package rlgateway.app.probe;

import org.jspecify.annotations.NullMarked;
