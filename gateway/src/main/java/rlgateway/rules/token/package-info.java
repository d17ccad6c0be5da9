/** What makes a bearer token valid: its keys, signature and claims. No network, no clock. */
@NullMarked
package rlgateway.rules.token;

import org.jspecify.annotations.NullMarked;
