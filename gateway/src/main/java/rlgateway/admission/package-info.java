/** Turns a matched request into one decision: scopes, shadow rules, waiting, the breaker and the failure policy. */
@NullMarked
package rlgateway.admission;

import org.jspecify.annotations.NullMarked;
