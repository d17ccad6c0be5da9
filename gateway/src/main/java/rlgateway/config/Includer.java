package rlgateway.config;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigIncluderClasspath;
import com.typesafe.config.ConfigIncluderFile;
import com.typesafe.config.ConfigIncluderURL;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import java.io.File;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Serves the parser's includes from the texts that were scanned, so that it opens no file or connection itself. */
final class Includer implements ConfigIncluder, ConfigIncluderFile, ConfigIncluderURL, ConfigIncluderClasspath {
    private final Path file;
    private final Map<Path, String> texts;

    private Includer(Path file, Map<Path, String> texts) {
        this.file = file;
        this.texts = texts;
    }

    static ConfigObject parse(Path file, Map<Path, String> texts) {
        ConfigParseOptions options = ConfigParseOptions.defaults()
                .setSyntax(ConfigSyntax.CONF)
                .setOriginDescription(file.toString())
                .setIncluder(new Includer(file, texts));
        return ConfigFactory.parseString(texts.get(file), options).root();
    }

    /** HOCON lets an include leave out the extension. */
    static Path locate(Path including, String name) {
        Path named = including.resolveSibling(name);
        Path extended = including.resolveSibling(name + ".conf");
        return !Files.exists(named) && Files.exists(extended) ? extended : named;
    }

    @Override
    public ConfigObject include(ConfigIncludeContext context, String name) {
        Path included = locate(file, name);
        if (!texts.containsKey(included)) {
            throw refused();
        }
        return parse(included, texts);
    }

    @Override
    public ConfigObject includeFile(ConfigIncludeContext context, File included) {
        return include(context, included.getPath());
    }

    @Override
    public ConfigObject includeURL(ConfigIncludeContext context, URL url) {
        throw refused();
    }

    @Override
    public ConfigObject includeResources(ConfigIncludeContext context, String resource) {
        throw refused();
    }

    @Override
    public ConfigIncluder withFallback(ConfigIncluder fallback) {
        return this;
    }

    private static ConfigException refused() {
        return new ConfigException.Generic("an include that the scanner has not seen");
    }
}
