/** Runs imagined and logged requests through the gateway's own matching and admission, with no network. */
@NullMarked
package rlgateway.app.offline;

import org.jspecify.annotations.NullMarked;
