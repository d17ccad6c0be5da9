/** What the gateway tells of itself: the access log, diagnostic events and metrics. */
@NullMarked
package rlgateway.observe;

import org.jspecify.annotations.NullMarked;
