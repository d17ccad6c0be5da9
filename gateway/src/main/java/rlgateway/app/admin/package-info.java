/** The admin port: probes, metrics, the status page and the operator's commands. */
@NullMarked
package rlgateway.app.admin;

import org.jspecify.annotations.NullMarked;
