// Invented texts to try a model on.

export const examples = {
  news: `Gunmen attacked a convoy near the border on Tuesday, and two drivers were killed. Police arrested three \
suspects in the capital.

The transport minister resigned after she met union leaders. A rival firm took over the haulier.`,

  biomedical: `VEGF overexpression induces angiogenesis and tumour growth in mice. Treatment with the antibody \
inhibited the migration and proliferation of endothelial cells, and increased their apoptosis.`,
};
