/** The immutable model of a configuration, and how a request is read and matched against it. */
@NullMarked
package rlgateway.rules;

import org.jspecify.annotations.NullMarked;
