/** API keys: their text, what they allow, and the only code that touches their secret. */
@NullMarked
package rlgateway.client.key;

import org.jspecify.annotations.NullMarked;
