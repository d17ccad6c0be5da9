/**
 * Turns a matched request into one decision, and settles it afterwards: scopes, failure policy, waiting, shadow rules,
 * adaptive limits and latency reports. It knows nothing of HTTP, and runs as well on a virtual clock.
 */
@NullMarked
package rlgateway.admission;

import org.jspecify.annotations.NullMarked;
