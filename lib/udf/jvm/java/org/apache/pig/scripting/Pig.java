package org.apache.pig.scripting;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import pigpipe.Pipeline;
import pigpipe.Program;

/** Stands in for Apache Pig's class of this name, so that a program's Pig Latin runs on pigpipe. */
public class Pig {
    /** The statements of define and registerUDF, which hold for the pipelines that are compiled later. */
    private static final StringBuffer DEFINITIONS = new StringBuffer();

    private final String definitions = DEFINITIONS.toString();
    private final String name;
    private final String text;

    private Pig(String name, String text) {
        this.name = name == null ? "pipeline" : name;
        this.text = text;
    }

    /** Runs a file command, and returns its exit status. */
    public static int fs(String command) throws IOException {
        String words = command.trim();
        return Program.get().command("fs " + (words.startsWith("-") ? "" : "-") + words);
    }

    public static int sql(String statement) throws IOException {
        return Program.get().command("sql " + statement);
    }

    public static void registerJar(String path) throws IOException {
        Program.get().registerJar(path);
    }

    public static void registerUDF(String path, String namespace) throws IOException {
        DEFINITIONS.append(Program.get().registration(path, namespace));
    }

    public static void define(String alias, String definition) {
        DEFINITIONS.append("DEFINE " + alias + " " + definition + ";\n");
    }

    public static void set(String key, String value) throws IOException {
        Program.get().set(key, value);
    }

    public static Pig compile(String text) {
        return compile(null, text);
    }

    public static Pig compile(String name, String text) {
        return new Pig(name, text);
    }

    public static Pig compileFromFile(String path) throws IOException {
        return compileFromFile(path, path);
    }

    public static Pig compileFromFile(String name, String path) throws IOException {
        return compile(name, new String(Files.readAllBytes(Paths.get(path)), StandardCharsets.UTF_8));
    }

    public BoundScript bind(Map<String, Object> parameters) {
        return bind(Collections.singletonList(parameters));
    }

    /** Makes a pipeline for each set of parameters. */
    public BoundScript bind(List<Map<String, Object>> sets) {
        List<Pipeline> pipelines = new ArrayList<>();
        for (Map<String, Object> parameters : sets) {
            pipelines.add(new Pipeline(definitions, name, text, parameters));
        }
        return new BoundScript(pipelines);
    }

    /** Takes the parameters from the variables of the calling code. */
    public BoundScript bind() throws IOException {
        if (!(definitions + text).contains("$")) {
            return bind(Collections.<String, Object>emptyMap());
        }
        return bind(Program.get().engine().getParamsFromVariables());
    }
}
