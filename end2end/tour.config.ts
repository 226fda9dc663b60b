import { defineConfig } from "@playwright/test";
import stories from "./playwright.config.ts";

// The demo's story alone, with each step told and its pictures saved for the README.
export default defineConfig(stories, {
  testMatch: "demo.spec.ts",
  reporter: [["list", { printSteps: true }]],
  metadata: { pictures: "../docs" },
});
